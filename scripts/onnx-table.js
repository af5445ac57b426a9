import { onnxOperators } from 'opyard/onnx';

/** The table of operators in docs/onnx.md. */
export function operatorTable() {
  const rows = onnxOperators().map(
    ({ domain, family, operators }) => `| ${domain ? `\`${domain}\`` : family} | ${operators.join(', ')} |\n`,
  );
  return `| Family | Operators |\n| --- | --- |\n${rows.join('')}`;
}
