import type { Argument, Tensor, Workspace } from 'opyard';
import type { Layout } from '../primitives.js';

/** A call to make on each device. `inputs` makes its arguments there, in a scope that frees them. */
export interface Job {
  readonly name: string;
  readonly config: object;
  inputs(scope: Workspace, device: string): Promise<Argument[]>;
}

/** The page's image, on the CPU. */
export type ImageIn = (layout: Layout) => Tensor;

/** A copy of a tensor on a device, which `scope` frees. */
export const placed = async (x: Tensor, scope: Workspace, device: string): Promise<Tensor> =>
  scope.tensor(await x.read(), { shape: x.shape, device });
