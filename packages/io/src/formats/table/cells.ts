import { parseNumber } from './numbers.js';

/** Whether a cell is a number with either decimal mark. */
export const isNumber = (cell: string) => (parseNumber(cell, '.') ?? parseNumber(cell, ',')) !== undefined;

/** What pandas, R, spreadsheets and databases write for a missing value. Na, which is sodium, is not among them. */
export const isMissing = (cell: string) => cell !== 'Na' && /^(|n\/?a|#n\/a|<na>|null|none|\\N|\?)$/i.test(cell);

/** What stands where a number went wrong, such as #DIV/0!, 12% or 1.2.3. */
const isFailedNumber = (cell: string) => /^(#[a-z/0]+[!?]|[-+($€£]*\d[\d.,\s]*[%)€]?)$/i.test(cell);

/** Whether a cell stands for a number, and so is no sign of a header. */
export const isValue = (cell: string) => cell !== '' && (isNumber(cell) || isMissing(cell) || isFailedNumber(cell));

/** Whether a cell holds words or a date. */
export const isText = (cell = '') => cell !== '' && !isValue(cell);
