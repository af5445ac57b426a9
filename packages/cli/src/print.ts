import { formatSpec, type Tensor } from '@opyard/core';
import { jsonNumber, listValues } from '@opyard/io';

/** A tensor for people: its dtype and shape, then its values in columns, abridged when there are many. */
export const asText = async (tensor: Tensor): Promise<string> =>
  `${formatSpec(tensor)}\n${listValues(await tensor.read(), tensor)}`;

/** A tensor for programs: `{ shape, dtype, data }`, flat and whole. Integers past 2^53 are strings. */
export async function asJson(tensor: Tensor): Promise<string> {
  const data = Array.from<number | bigint, string>(await tensor.read(), (value) =>
    typeof value === 'bigint' && !Number.isSafeInteger(Number(value)) ? `"${value}"` : jsonNumber(value),
  );
  return `{"shape":[${tensor.shape.join()}],"dtype":"${tensor.dtype}","data":[${data.join()}]}`;
}
