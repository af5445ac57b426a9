import { checkBuiltIns } from './built-ins.js';

checkBuiltIns(1);
