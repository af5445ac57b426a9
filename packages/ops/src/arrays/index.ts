import creation from '../creation/index.js';
import { defineFamily } from '../define-family.js';
import elementwise from '../elementwise/index.js';
import movement from '../movement/index.js';
import primitives from '../primitives/index.js';
import reduction from '../reduction/index.js';
import scan from '../scan/index.js';

/** What every runtime has: tensors' own methods call these, and so does every other family. */
export default defineFamily('arrays', primitives, elementwise, creation, reduction, scan, movement);
