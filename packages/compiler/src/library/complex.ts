/** Complex arithmetic. As in NumPy, complex numbers are ordered by their real part, then their imaginary part. */
export const COMPLEX = /* js */ `
function add_complex(x, y) {
  return complex(real(x) + real(y), imag(x) + imag(y));
}

function subtract_complex(x, y) {
  return complex(real(x) - real(y), imag(x) - imag(y));
}

function multiply_complex(x, y) {
  return complex(real(x) * real(y) - imag(x) * imag(y), real(x) * imag(y) + imag(x) * real(y));
}

// Smith's method: dividing through by the larger part of y keeps the intermediates from overflowing.
function divide_complex(x, y) {
  const upright = abs(real(y)) >= abs(imag(y));
  const a = upright ? real(x) : imag(x), b = upright ? imag(x) : -real(x);
  const c = upright ? real(y) : imag(y), d = upright ? imag(y) : -real(y);
  const zero = c === 0 && d === 0;
  const ratio = d / c, scale = zero ? abs(c) : c + d * ratio;
  return complex((zero ? a : a + b * ratio) / scale, (zero ? b : b - a * ratio) / scale);
}

function negative_complex(x) {
  return complex(-real(x), -imag(x));
}

function conj_complex(x) {
  return complex(real(x), -imag(x));
}

function round_complex(x) {
  return complex(round(real(x)), round(imag(x)));
}

function isNaN_complex(x) {
  return isNaN(real(x)) || isNaN(imag(x));
}

function isFinite_complex(x) {
  return isFinite(real(x)) && isFinite(imag(x));
}

function equal_complex(x, y) {
  return real(x) === real(y) && imag(x) === imag(y);
}

function less_complex(x, y) {
  return real(x) === real(y) ? imag(x) < imag(y) : real(x) < real(y) && !isNaN(imag(x)) && !isNaN(imag(y));
}

function lessEqual_complex(x, y) {
  return x < y || x === y;
}

function min_complex(x, y) {
  return isNaN(x) || x <= y ? x : y;
}

function max_complex(x, y) {
  return isNaN(x) || x >= y ? x : y;
}
`;
