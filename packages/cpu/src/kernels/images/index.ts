import type { Kernel } from '@opyard/core';

export default [] satisfies Kernel[];
