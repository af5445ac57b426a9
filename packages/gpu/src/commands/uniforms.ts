import { USAGE } from '../memory/buffer.js';

const BYTES = 2 ** 20;

/** One buffer with the uniforms of recent dispatches. Words that are there already are not uploaded again. */
export class Uniforms {
  readonly buffer: GPUBuffer;
  readonly #words: Uint32Array<ArrayBuffer>;
  readonly #offsets = new Map<Uint32Array, number>();
  #uploaded = 0;
  #end = 0;

  constructor(gpu: GPUDevice, size = BYTES) {
    this.#words = new Uint32Array(size / 4);
    this.buffer = gpu.createBuffer({ size, usage: USAGE.uniform | USAGE.copyTo });
  }

  hasRoom(bytes: number): boolean {
    return 4 * this.#end + bytes <= this.#words.byteLength;
  }

  /** Starts over. No command that is still to be submitted may use the buffer. */
  reset(): void {
    this.#offsets.clear();
    this.#uploaded = this.#end = 0;
  }

  /** The byte offset of a block with these words. With `status`, its first word is that and it is not shared. */
  place(words: Uint32Array, bytes: number, status?: number): number {
    const known = status === undefined ? this.#offsets.get(words) : undefined;
    if (known !== undefined) return known;
    const offset = 4 * this.#end;
    this.#words[this.#end] = status ?? 0;
    this.#words.set(words, this.#end + 1);
    this.#end += bytes / 4;
    if (status === undefined) this.#offsets.set(words, offset);
    return offset;
  }

  upload(queue: GPUQueue): void {
    const count = this.#end - this.#uploaded;
    if (count > 0) queue.writeBuffer(this.buffer, 4 * this.#uploaded, this.#words, this.#uploaded, count);
    this.#uploaded = this.#end;
  }
}
