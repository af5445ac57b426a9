packages:
  - packages/*
allowBuilds:
  esbuild: true
  webgpu: true
