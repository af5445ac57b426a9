packages:
  - packages/*
  - playground
allowBuilds:
  esbuild: true
  webgpu: true
