/** What ONNX, PyTorch, TensorFlow and NumPy call some built-in Functions, where the names are not alike. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  Take: 'Gather IndexSelect Embedding',
  Scatter: 'IndexAdd ScatterElements',
  MatMul: 'Gemm Bmm Mm Linear',
  Concat: 'Cat Concatenate',
  Transpose: 'Permute',
  Clip: 'Clamp',
  Cast: 'AsType To',
  Copy: 'Identity Clone',
  Where: 'Select',
  Crop: 'Slice',
  Flip: 'Reverse',
  Arange: 'Range',
  Full: 'Fill Ones Zeros ConstantOfShape',
  Remainder: 'Mod',
  Conv: 'Conv2d Convolution',
  AveragePool: 'AvgPool',
  Sum: 'ReduceSum',
  Mean: 'ReduceMean Average',
  Max: 'ReduceMax Amax',
  Min: 'ReduceMin Amin',
  Prod: 'ReduceProd',
};

/** The built-in Function that another library has under this name, if any. */
export function ourNameFor(name: string): string | undefined {
  const wanted = name.replaceAll('_', '').toLowerCase();
  return Object.keys(OTHER_NAMES).find((ours) => OTHER_NAMES[ours]!.toLowerCase().split(' ').includes(wanted));
}
