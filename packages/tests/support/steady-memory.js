// For a file that compares rt.memory() across an await. The garbage collector would free other tests' tensors at any
// moment, and might hide a leak too. With this imported, it frees none.
FinalizationRegistry.prototype.register = () => {};
