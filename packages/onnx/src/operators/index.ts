// Every operator, by family. ONNX's own bind built-in Functions by handle, so a plug-in of the same name changes none.
import type { Runtime } from '@opyard/core';
import * as builtIns from '@opyard/ops';
import type { Operators } from '../run/operator.js';
import { ACTIVATIONS } from './activations.js';
import { ARITHMETIC } from './arithmetic.js';
import { ATTENTION } from './attention.js';
import { CONTROL } from './control.js';
import { CONVOLUTION } from './convolution.js';
import { CREATION } from './creation.js';
import { custom } from './custom.js';
import { INDEXING } from './indexing.js';
import { LOSSES } from './losses.js';
import { MICROSOFT } from './microsoft.js';
import { MOVEMENT } from './movement.js';
import { NORMS } from './norms.js';
import { POOLS } from './pools.js';
import { PRODUCTS } from './products.js';
import { QUANTIZATION } from './quantization.js';
import { RANDOM } from './random.js';
import { RECURRENT } from './recurrent.js';
import { REDUCTIONS } from './reductions.js';
import { RESIZING } from './resize.js';
import { SAMPLING } from './sampling.js';
import { SELECTION } from './selection.js';
import { SHAPES } from './shapes.js';
import { SIGNALS } from './signals.js';

/** The newest opset whose operators are known. */
export const LATEST_OPSET = 26;

const FAMILIES: Readonly<Record<string, Operators>> = {
  'Arithmetic and logic': ARITHMETIC,
  Activations: ACTIVATIONS,
  Reductions: REDUCTIONS,
  Products: PRODUCTS,
  'Convolution and pools': { ...CONVOLUTION, ...POOLS },
  Normalisation: NORMS,
  Attention: ATTENTION,
  Recurrent: RECURRENT,
  Losses: LOSSES,
  Quantisation: QUANTIZATION,
  Shapes: { ...SHAPES, ...MOVEMENT },
  Indexing: { ...INDEXING, ...SELECTION },
  Creation: { ...CREATION, ...RANDOM },
  Resampling: { ...RESIZING, ...SAMPLING },
  Signals: SIGNALS,
  'Control flow': CONTROL,
};

const STANDARD = new Map(Object.values(FAMILIES).flatMap((family) => Object.entries(family)));
const CONTRIBUTED = new Map(Object.entries(MICROSOFT));
const ONNX_DOMAINS = /^ai\.onnx\.(ml|training|preview(\.training)?)$/;

/** The operators that need no plug-in. The domain of ONNX's own is ''. */
export function onnxOperators(): { domain: string; family: string; operators: string[] }[] {
  const own = Object.entries(FAMILIES).map(([family, operators]) => ({
    domain: '',
    family,
    // A Constant becomes an initializer while the model is read.
    operators: [...Object.keys(operators), ...(family === 'Creation' ? ['Constant'] : [])].sort(),
  }));
  return [...own, { domain: 'com.microsoft', family: 'Language models', operators: [...CONTRIBUTED.keys()].sort() }];
}

function isBuiltIn(rt: Runtime, name: string): boolean {
  const builtIn = Object.values(builtIns).find((fn) => fn.name === name);
  return builtIn !== undefined && rt.describe(name).doc === builtIn.doc;
}

/** The operator for a node, if there is one. */
export function operatorFor(rt: Runtime, domain: string, type: string): Operators[string] | undefined {
  if (domain === '') return STANDARD.get(type);
  if (ONNX_DOMAINS.test(domain)) return undefined;
  const isRegistered = rt.functions().includes(type);
  // ONNX Runtime's Attention, Pad and others share only their names with built-in Functions.
  if (domain === 'com.microsoft' && (!isRegistered || isBuiltIn(rt, type))) return CONTRIBUTED.get(type);
  return isRegistered ? custom(rt, type) : undefined;
}
