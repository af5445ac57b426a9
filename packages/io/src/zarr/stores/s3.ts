import { AwsClient } from 'aws4fetch';
import { badFile, quoted } from '../../format.js';
import { inLanes } from '../lanes.js';
import { FOUND, ask, partOf, rangeHeaders, type Answer } from './http.js';
import { locationOf } from './location.js';
import { checkRoots } from './roots.js';
import { OWN_PREFIX, type Entry, type WritableStore } from './store.js';

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** What lies in each element of a name. S3's answers are flat enough to need no parser. */
const elementsIn = (xml: string, name: string) =>
  Array.from(xml.matchAll(new RegExp(`<${name}>(.*?)</${name}>`, 'gs')), (match) => match[1]!);

const textIn = (xml: string, name: string) =>
  (elementsIn(xml, name)[0] ?? '').replace(/&(#?)(\w+);/g, (whole, numbered: string, code: string) =>
    numbered ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[code] ?? whole),
  );

const xmlOf = ({ body }: Answer) => new TextDecoder().decode(body);

/** A bucket's URL and the way to sign for it, from the variables that AWS's own tools read. No keys, no signature. */
function accessTo(bucket: string) {
  const { env } = process;
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1';
  const endpoint = (env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL)?.replace(/\/+$/, '');
  if (endpoint && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint))) {
    throw badFile('AWS_ENDPOINT_URL must be a URL that starts with http:// or https://.');
  }
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  const keys = accessKeyId && secretAccessKey && { accessKeyId, secretAccessKey, sessionToken };
  const amazon = `s3.${region}.amazonaws.com`;
  // Amazon's certificate does not cover a bucket with a dot in its name.
  const own = bucket.includes('.') ? `https://${amazon}/${bucket}` : `https://${bucket}.${amazon}`;
  return {
    base: endpoint ? `${endpoint}/${bucket}` : own,
    client: keys ? new AwsClient({ ...keys, region, service: 's3' }) : undefined,
  };
}

/** The objects under `s3://bucket/path`. */
export function s3Store(location: string): WritableStore {
  const [bucket, ...path] = location.slice('s3://'.length).split('/') as [string, ...string[]];
  const prefix = path.map((part) => `${part}/`).join('');
  const { base, client } = accessTo(bucket);
  const urlOf = (key: string) => `${base}/${(prefix + key).split('/').map(encodeURIComponent).join('/')}`;

  async function send(url: string, init: RequestInit, expected: readonly number[]): Promise<Answer> {
    checkRoots(location);
    const answer = await ask(() => client?.sign(url, init) ?? new Request(url, init));
    const code = answer.status < 300 ? '' : textIn(xmlOf(answer), 'Code');
    if (expected.includes(answer.status) && code !== 'NoSuchBucket') return answer;
    const region = answer.headers.get('x-amz-bucket-region');
    const advice = answer.status === 403 ? ' Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.' : '';
    const moved = region && answer.status < 403 ? ` Set AWS_REGION to ${quoted(region)}.` : '';
    throw badFile(`S3 answers ${answer.status}${code && `, ${quoted(code)}`}.${advice}${moved}`);
  }

  /** The objects under a path and, with a delimiter, the folders in place of what they hold. */
  async function list(under: string, delimiter?: string): Promise<Entry[]> {
    const found: Entry[] = [];
    let token = '';
    do {
      const query = { 'list-type': '2', prefix: prefix + under, delimiter, 'continuation-token': token };
      const pairs = Object.entries(query).flatMap(([key, value]) =>
        value ? `${key}=${encodeURIComponent(value)}` : [],
      );
      const xml = xmlOf(await send(`${base}/?${pairs.join('&')}`, {}, [200]));
      for (const item of [...elementsIn(xml, 'Contents'), ...elementsIn(xml, 'CommonPrefixes')]) {
        const key = (textIn(item, 'Key') || textIn(item, 'Prefix')).slice(prefix.length);
        if (key) found.push({ key, version: textIn(item, 'ETag') });
      }
      token = textIn(xml, 'IsTruncated') === 'true' ? textIn(xml, 'NextContinuationToken') : '';
    } while (token);
    return found;
  }

  return {
    location,
    child: (name) => s3Store(locationOf(`${location}/${name}`)),
    entries: async () => (await list('')).filter(({ key }) => !key.startsWith(OWN_PREFIX)),
    names: async () => (await list('', '/')).map(({ key }) => key.replace(/\/$/, '')),

    async get(key, range, into) {
      const answer = await send(urlOf(key), { headers: rangeHeaders(range) }, [...FOUND, 404]);
      return answer.status === 404 ? undefined : partOf(answer, range, into);
    },

    async put(key, bytes, check) {
      await check?.();
      // fetch takes no shared memory.
      const body = (bytes.buffer instanceof ArrayBuffer ? bytes : bytes.slice()) as Uint8Array<ArrayBuffer>;
      await send(urlOf(key), { method: 'PUT', body }, [200]);
    },

    async remove(names) {
      const doomed = new Set(names);
      // A '..' in a key would be resolved in the URL, and so name another object.
      const isDoomed = (key: string) => doomed.has(key.split('/')[0]!) && !/\/\.\.?(\/|$)/.test(key);
      const keys = names.length > 0 ? (await list('')).map(({ key }) => key).filter(isDoomed) : [];
      await inLanes(keys, 16, (key) => send(urlOf(key), { method: 'DELETE' }, [200, 204, 404]));
    },
  };
}
