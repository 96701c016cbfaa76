// Package peer runs the benchmark's agent loop on the engines that Holdfast is measured against.
//
// All share one loop. It calls Chat Completions through the official OpenAI SDK as that SDK's tool-calling example
// does: typed messages, the whole history in each request, and the default retries. It calls tools with net/http,
// and sends an idempotency key with each write. Connections are kept alive, without a cap. Each model call and each
// tool call is one step, whose stored result is only the text and the calls, not the SDK's whole response. Workers
// run inside the driver, servers listen on loopback, and their data lies on the same disk as etcd's.
//
// The driver paces Go's collector with the operator's own code, so every worker has the same room: about 50 MiB of
// garbage between cycles. Temporal's server keeps Go's default pacing, as kube-apiserver and etcd do.
//
//   - Plain runs the loop with no durability.
//   - DBOS starts each workflow directly, with no queue, and uses RunAsStep and the default serializer. Its pool has
//     a connection for every task and some to spare. PostgreSQL has its defaults, fsync and synchronous_commit on
//     among them, but for 512 MB of shared buffers and 4 GB between checkpoints.
//   - Temporal is the CLI's dev server on a SQLite file, with a write-ahead log and synchronous=FULL. Its rate limits
//     are lifted, workflows and activities start eagerly, and the worker has 16 pollers of each kind. The UI and the
//     version check are off. The dev server is not what Temporal recommends for production.
//     The activity that calls the model takes the whole conversation as its input, as in normal use of Temporal, so
//     the server stores that again at every turn.
//   - Temporal with local activities stores their results only when a workflow task ends, so it is not durable step
//     by step.
//
// Every engine logs only errors.
package peer
