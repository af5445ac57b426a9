// The build puts the bytes of such a file into the module that imports it.
declare module '*.wasm' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
