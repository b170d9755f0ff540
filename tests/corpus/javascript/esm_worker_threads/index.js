import {Worker} from 'node:worker_threads';
import fs from 'fs';
const w=new Worker(new URL('./worker.js',import.meta.url),{workerData:fs.readFileSync('/dev/stdin','utf8')});
console.log(await new Promise(r=>w.once('message',r)));
