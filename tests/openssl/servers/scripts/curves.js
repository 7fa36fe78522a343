// Does each operation once, says so, and waits for its input to end.
const assert = require("assert");
const crypto = require("crypto");

const message = Buffer.from("hello");
const pair = crypto.generateKeyPairSync("ec", { namedCurve: "P-256" });
const signature = crypto.sign("sha256", message, pair.privateKey);
assert(crypto.verify("sha256", message, pair.publicKey, signature));
assert.strictEqual(crypto.diffieHellman(pair).length, 32);
console.log("done");
process.stdin.resume();
