import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const QUIET = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

/** Headless Chromium from CHROMIUM or the PATH, with its own software adapter for WebGPU. */
export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('These tests need chromium on the PATH, or its path in CHROMIUM.');
  // The adapter that was chosen for Node would stand in for the browser's own libraries.
  const { LD_LIBRARY_PATH: _libraries, VK_DRIVER_FILES: _driver, ...env } = process.env;
  const args = [...QUIET, '--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'];
  return chromium.launch({ executablePath, args, env, timeout: 120_000 });
}

/** Opens a page for one test. `faults` collects its uncaught errors and what it logs as errors. */
export async function visit(t, browser, url, { webgpu = true } = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
  t.teardown(() => page.close());
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  if (!webgpu) await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.goto(url);
  return { page, faults };
}
