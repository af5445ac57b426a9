export { Accumulate, Generate, Map, Reduce, Scan, Tiles, Vectorize } from '@opyard/core';
