// The playground imports opyard as any application does. The headers isolate the page, so the CPU gets its workers.
export default {
  build: { chunkSizeWarningLimit: 1500 },
  worker: { format: 'es' },
  preview: {
    headers: {
      'Cross-Origin-Opener-Policy': 'same-origin',
      'Cross-Origin-Embedder-Policy': 'require-corp',
      // Chromium sets style attributes of its own when highlighted code is typed over.
      'Content-Security-Policy':
        "default-src 'self' data:; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; style-src-attr 'unsafe-inline'",
    },
  },
};
