// One function over BufferArgs, which gets each device's own matrix type.
import { BufferArgs, createRuntime } from 'opyard';

function report(inputs, device) {
  const matrix = inputs.at(0).matrix(device);
  console.log(`${device}: a ${matrix.constructor.name} of ${matrix.height} by ${matrix.width}`);
}

const rt = await createRuntime({ devices: ['cpu', 'gpu'] });
report(new BufferArgs().addArg(rt.matrix(100, 200)), 'cpu');
report(new BufferArgs().addArg(rt.matrix(10, 20, { device: 'gpu' })), 'gpu');
await rt.dispose();
