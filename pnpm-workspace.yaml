packages:
  - packages/*
  - playground
allowBuilds:
  esbuild: true
  koffi: false
  msgpackr-extract: false
  protobufjs: false
  webgpu: true
