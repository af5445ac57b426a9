export { CpuMatrix, fromMatrix, toMatrix } from '@opyard/cpu';
