import { isIP } from 'node:net';
import { OpyardError, messageOf } from '@opyard/core';

/** The name of opyard's queue on a server. Another database of the server, `redis://host/1`, has another queue. */
export const QUEUE_NAME = 'opyard';

/** Where a queue is, and how to log in. */
export interface Address {
  /** Its URL without the secrets, for messages. */
  readonly name: string;
  /** The options of ioredis. */
  readonly connection: {
    readonly host: string;
    readonly port: number;
    readonly db: number;
    readonly username?: string;
    readonly password?: string;
    readonly tls?: { readonly servername?: string };
  };
}

function addressOf(url: string): Address {
  try {
    const { protocol, hostname, port, pathname, search, username, password: given } = new URL(url);
    if (!/^(redis|valkey)s?:$/.test(protocol) || !hostname || !/^(\/\d*)?$/.test(pathname) || search) throw new Error();
    const host = hostname.replace(/^\[|\]$/g, '');
    const password = decodeURIComponent(given) || process.env.OPYARD_QUEUE_PASSWORD;
    const connection = {
      host,
      port: Number(port || 6379),
      db: Number(pathname.slice(1)),
      ...(username && { username: decodeURIComponent(username) }),
      ...(password && { password }),
      ...(/^(rediss|valkeys):/.test(protocol) && { tls: isIP(host) ? {} : { servername: host } }),
    };
    return { name: `${protocol}//${hostname}:${connection.port}${pathname}`, connection };
  } catch {
    // The URL is not repeated, since it may hold a password.
    const form = 'redis://[user][:password]@host:port[/database], or rediss:// for TLS';
    throw new OpyardError(
      'BAD_ARGUMENT',
      `A queue is named by a URL: ${form}. Percent-encode a password's / # ? and %.`,
    );
  }
}

/** The URL of BullMQ's module. It and its client are optional peers. */
export function findBullMq(): string {
  try {
    import.meta.resolve('ioredis');
    return import.meta.resolve('bullmq');
  } catch (cause) {
    throw new OpyardError('NO_DEVICE', 'A queue needs two more packages: npm install bullmq ioredis', { cause });
  }
}

const ANSWER_MS = 5000;

/** The address of a queue that answers. BullMQ itself would wait for ever, and say nothing. */
export async function reach(url: string): Promise<Address> {
  const address = addressOf(url);
  findBullMq();
  const { Redis } = await import('ioredis');
  const once = { lazyConnect: true, retryStrategy: null, connectTimeout: ANSWER_MS, commandTimeout: ANSWER_MS };
  const client = new Redis({ ...address.connection, db: 0, ...once });
  let first: unknown;
  client.on('error', (error) => (first ??= error));
  try {
    await client.connect();
    await (address.connection.db ? client.select(address.connection.db) : client.ping());
    return address;
  } catch (error) {
    const why = messageOf((first ??= error)) || (first as NodeJS.ErrnoException).code;
    throw new OpyardError('NO_DEVICE', `The queue at ${address.name} cannot be reached: ${why?.replace(/\.$/, '')}.`);
  } finally {
    // On a connection that has ended, this would leave a timer running.
    if (client.status !== 'end') client.disconnect();
  }
}
