import { ZipPassThrough } from 'fflate';

/** The CRC-32 of zip and PNG, as a signed integer. fflate has no other way to it. */
export function checksumOf(bytes: Uint8Array): number {
  const member = new ZipPassThrough('');
  member.ondata = () => {};
  member.push(bytes, true);
  return member.crc;
}
