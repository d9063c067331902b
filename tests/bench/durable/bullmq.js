// BullMQ's side, on the Redis server at the file `socket`. Its jobs are those of jobs.c, and it
// talks to the driver as native/main.c does. It runs itself again as the worker process.
'use strict';
const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');
const { Queue, QueueEvents, Worker } = require('bullmq');

const PAYLOAD_BYTES = 100;
const BATCH = 100;
const PAUSE_MILLIS = 10;

const options = { producers: 1, ...Object.fromEntries(process.argv.slice(2).map(a => a.split('='))) };
const size = Number(options.size);
const connection = { path: 'socket' };

// In microseconds, by a clock that both processes share.
const now = () => Number(process.hrtime.bigint()) / 1000;

// The worker answers each message, and also reports when it reaches the goal that one has set.
async function serve() {
  const progress = { ended: 0, sum: 0, firstStarted: 0 };
  let goal = 0;
  const worker = new Worker('jobs', async job => {
    progress.firstStarted ||= now();
    assert.equal(job.data.length, PAYLOAD_BYTES);
    progress.sum += Number(job.data);
    return options.job === 'roundtrip' ? Number(job.data) : undefined;
  }, { connection, concurrency: Number(options.variant.replace('concurrency-', '')) });
  // This event comes once Redis has recorded the job as completed.
  worker.on('completed', () => ++progress.ended === goal && process.send(progress));
  worker.on('failed', (job, error) => { throw error; });
  process.on('disconnect', () => process.exit());
  process.on('message', ({ calls }) => {
    goal = progress.ended + calls;
    progress.firstStarted = 0;
    const { user, system } = process.cpuUsage();
    process.send({ cpu: user + system });
  });
  await worker.waitUntilReady();
  process.send({});
}

async function produce() {
  const worker = fork(__filename, process.argv.slice(2));
  worker.on('exit', status => process.exit(worker.connected || status !== 0 ? 1 : 0));
  const hear = async () => (await once(worker, 'message'))[0];
  const setGoal = calls => { worker.send({ calls }); return hear(); };
  await hear();

  const queues = Array.from({ length: options.producers }, () => new Queue('jobs', { connection }));
  const events = options.job === 'roundtrip' ? [new QueueEvents('jobs', { connection })] : [];
  await Promise.all([...queues, ...events].map(client => client.waitUntilReady()));
  let made = 0;
  const payload = () => String(made++).padStart(PAYLOAD_BYTES, '0');

  // Runs `submit`, and waits until that many calls are recorded as finished.
  async function time(calls, submit) {
    await setGoal(calls);
    const start = now();
    const [progress] = await Promise.all([hear(), submit()]);
    const each = (now() - start) / calls;
    assert.deepEqual([progress.ended, progress.sum], [made, made * (made - 1) / 2]);
    return { each, delay: progress.firstStarted - start };
  }

  async function wakePercentile(percent) {
    const delays = [];
    while (delays.length < size) {
      await sleep(PAUSE_MILLIS);
      delays.push((await time(1, () => queues[0].add('call', payload()))).delay);
    }
    return delays.sort((a, b) => a - b)[Math.ceil(size * percent / 100) - 1];
  }

  const costOf = async (calls, submit) => (await time(calls, submit)).each;
  const share = Math.floor(size / queues.length);
  const job = {
    singly: () => costOf(share * queues.length, () => Promise.all(queues.map(async queue => {
      for (let i = 0; i < share; i++)
        await queue.add('call', payload());
    }))),
    batches: () => costOf(size, async () => {
      for (let left = size; left > 0; left -= BATCH)
        await queues[0].addBulk(
          Array.from({ length: Math.min(left, BATCH) }, () => ({ name: 'call', data: payload() })));
    }),
    roundtrip: () => costOf(size, async () => {
      for (let i = 0; i < size; i++) {
        const call = await queues[0].add('call', payload());
        assert.equal(await call.waitUntilFinished(events[0]), made - 1);
      }
    }),
    idle: async () => {
      const start = now(), before = await setGoal(0);
      await sleep(size);
      return ((await setGoal(0)).cpu - before.cpu) * 1e6 / (now() - start);
    },
    wake: () => wakePercentile(50),
    'wake-p99': () => wakePercentile(99),
  }[options.job];

  async function sample(millis) {
    const end = now() + millis * 1000;
    let total = 0, runs = 0;
    do {
      total += await job();
      runs++;
    } while (now() < end);
    return total / runs;
  }

  // The compiler needs longer to warm up than one sample takes.
  await sample(5 * options.millis);
  console.log('ready');
  for await (const _ of createInterface({ input: process.stdin }))
    console.log((await sample(Number(options.millis))).toFixed(3));
  worker.disconnect();
}

if (process.send)
  serve();
else
  produce();
