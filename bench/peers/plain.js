/** What the language itself offers, such as `Float32Array.prototype.sort`, on the inputs' typed arrays. */
export function open() {
  return {
    version: `V8 ${process.versions.v8}`,
    prepare: ({ run }, data) => ({ run: () => void run(...data), read: () => run(...data) }),
  };
}
