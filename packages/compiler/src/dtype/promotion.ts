import { bytesOf, dtypeWith, isHalf, isInexact, kindOf, realOf, type DType, type Scalar } from './table.js';

/** The type of a plain JavaScript number, which gives way to the dtype that it meets, as a Python number does. */
export type WeakType = 'weakInt' | 'weakFloat';
/** A dtype, or the weak type of a scalar. */
export type NumberType = DType | WeakType;

/** True for the type of a plain number. */
export const isWeak = (type: NumberType): type is WeakType => type === 'weakInt' || type === 'weakFloat';

/** The type of a scalar: an integer if it is whole and exact, else a float. */
export function typeOfScalar(value: Scalar): WeakType | 'bool' {
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'bigint' || (Number.isSafeInteger(value) && !Object.is(value, -0)) ? 'weakInt' : 'weakFloat';
}

/** The dtype that a value gets if it is still weak when it is stored. */
export function storedType(type: NumberType): DType {
  return type === 'weakInt' ? 'int32' : type === 'weakFloat' ? 'float32' : type;
}

/** The narrowest float or complex dtype that NumPy computes with for a dtype. */
export function inexactOf(dtype: DType): DType {
  return isInexact(dtype) ? dtype : (dtypeWith('float', 2 * bytesOf(dtype)) ?? 'float64');
}

/** NumPy 2's `result_type` of two types. */
export function promote(a: NumberType, b: NumberType): NumberType {
  if (a === b) return a;
  if (isWeak(a)) return isWeak(b) ? 'weakFloat' : promoteWeak(b, a);
  return isWeak(b) ? promoteWeak(a, b) : promoteStrong(a, b);
}

function promoteWeak(strong: DType, weak: WeakType): DType {
  if (weak === 'weakInt') return strong === 'bool' ? 'int64' : strong;
  return isInexact(strong) ? strong : 'float64';
}

function promoteStrong(a: DType, b: DType): DType {
  if (a === 'bool' || b === 'bool') return a === 'bool' ? b : a;
  if (isHalf(a) && isHalf(b)) return 'float32';
  if (kindOf(a) === kindOf(b)) return bytesOf(a) > bytesOf(b) ? a : b;
  if (isInexact(a) || isInexact(b)) {
    const [own, other] = isInexact(a) ? [a, b] : [b, a];
    if (bytesOf(other) === 1) return own;
    const part = Math.max(bytesOf(realOf(inexactOf(a))), bytesOf(realOf(inexactOf(b))));
    const complex = kindOf(a) === 'complex' || kindOf(b) === 'complex';
    return (complex ? dtypeWith('complex', 2 * part) : dtypeWith('float', part))!;
  }
  const [signed, unsigned] = kindOf(a) === 'int' ? [a, b] : [b, a];
  return dtypeWith('int', Math.max(bytesOf(signed), 2 * bytesOf(unsigned))) ?? 'float64';
}

/** The promotion of several types. Weak ones count last, so their place in the list does not matter. */
export function promoteAll(types: readonly NumberType[]): NumberType {
  return [...types.filter((type) => !isWeak(type)), ...types.filter(isWeak)].reduce(promote);
}

/** The dtype of a result computed from these arguments, of which scalars are weak. */
export function resultType(...specs: readonly { readonly dtype: DType; readonly weak?: WeakType }[]): DType {
  return storedType(promoteAll(specs.map((spec) => spec.weak ?? spec.dtype)));
}
