// Checks a receipt against the keys at a URL, as a stranger would, and prints its claims.
import { createRemoteJWKSet, jwtVerify } from "jose";

const [url, receipt] = process.argv.slice(2);
const keys = createRemoteJWKSet(new URL(url), { timeoutDuration: 60_000 });
const { payload } = await jwtVerify(receipt, keys, { algorithms: ["EdDSA"], typ: "writ-receipt+jwt" });
console.log(JSON.stringify(payload));
