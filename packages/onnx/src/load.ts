import { OpyardError, Runtime, describeValue, parseConfig, z } from '@opyard/core';
import { openModel } from '#host';
import { badFile, within } from './errors.js';
import { decodeModel, type Message } from './file/messages.js';
import { dtypeOf, partOf, type Extent, type ModelFiles } from './file/tensors.js';
import { GraphReader, declaredOf } from './graph/read.js';
import { OnnxModel, type OnnxValueInfo } from './model.js';
import { Constants } from './run/constants.js';
import { release } from './run/value.js';

/** The options of {@link loadOnnx}. */
export interface OnnxOptions {
  /** Where the weights live and the model runs: 'cpu' unless told. */
  readonly device?: string | undefined;
  /** For how many sets of input shapes a recording is kept, each with its own working memory: 8 unless told. */
  readonly cache?: number | undefined;
  /** The bytes of the model's external data, by the names that it gives those files. */
  readonly externalData?: Readonly<Record<string, Uint8Array>> | undefined;
}

type Source = string | URL | Uint8Array | ArrayBuffer;

function checkOptions(options: OnnxOptions) {
  const { externalData = {}, ...rest } = options ?? {};
  if (!Object.values(externalData ?? [null]).every((bytes) => bytes instanceof Uint8Array))
    throw new OpyardError('BAD_CONFIG', "'externalData' has a Uint8Array for the name of each file.");
  const schema = z.object({ device: z.string().default('cpu'), cache: z.int().positive().default(8) });
  return { ...(parseConfig(schema, rest) as { device: string; cache: number }), externalData };
}

async function filesOf(source: Source): Promise<ModelFiles> {
  if (typeof source === 'string' || source instanceof URL) return openModel(source);
  const readExtent = ({ location }: Extent) =>
    Promise.reject(badFile(`It has external data in '${location}'. Load it by its path, or give 'externalData'.`));
  return { bytes: source instanceof Uint8Array ? source : new Uint8Array(source), readExtent };
}

function infoOf(message: Message<'value'>, side: 'input' | 'output'): OnnxValueInfo {
  const { name = '', type } = message;
  const { element, shape } = declaredOf(message);
  try {
    if (type && !type.tensor)
      throw new OpyardError('DTYPE_MISMATCH', 'A sequence, a map or an optional is not supported.');
    return { name, dtype: element || side === 'input' ? dtypeOf(element) : undefined, shape };
  } catch (cause) {
    throw within(`The ${side} '${name}'`, cause);
  }
}

/** Loads an ONNX model from a path, which in a browser is a URL, or from its bytes. */
export async function loadOnnx(rt: Runtime, source: Source, options: OnnxOptions = {}): Promise<OnnxModel> {
  if (!(rt instanceof Runtime))
    throw new OpyardError('BAD_ARGUMENT', `loadOnnx takes a runtime first, not ${describeValue(rt)}.`);
  const isPath = typeof source === 'string' || source instanceof URL;
  if (!isPath && !(source instanceof Uint8Array || source instanceof ArrayBuffer))
    throw new OpyardError('BAD_ARGUMENT', `A model is a path, a URL or bytes, not ${describeValue(source)}.`);
  const { device, cache, externalData } = checkOptions(options);
  rt.device(device);
  let constants;
  try {
    const { bytes, readExtent } = await filesOf(source);
    const reader = new GraphReader(rt, decodeModel(bytes));
    const { graph, inputs, outputs } = reader.read();
    const signature = {
      inputs: inputs.map((each) => infoOf(each, 'input')),
      outputs: outputs.map((each) => infoOf(each, 'output')),
    };
    constants = new Constants(rt, device, reader.constants, async (extent) =>
      Object.hasOwn(externalData, extent.location)
        ? partOf(externalData[extent.location]!, extent)
        : readExtent(extent),
    );
    return new OnnxModel({ rt, device, constants: constants.values }, await constants.fold(graph), signature, cache);
  } catch (cause) {
    release(constants?.values.values() ?? []);
    throw within(isPath ? String(source) : 'loadOnnx', cause);
  }
}
