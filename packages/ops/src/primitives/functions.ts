export { Generate, Map, Reduce, Scan } from '@opyard/core';
