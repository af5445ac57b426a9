export * from '@opyard/onnx';
