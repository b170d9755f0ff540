import {parentPort,workerData} from 'node:worker_threads';
parentPort.postMessage(workerData.trim().split(/\s+/).slice(1).reduce((a,b)=>a+ +b,0));
