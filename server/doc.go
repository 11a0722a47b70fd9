// Package server serves batches of envs over websockets, with the viewer and
// metrics beside them.
//
// [Listen] binds the address in [Options], and [Server.Serve] answers until its
// context ends. Each connection has one batch, whose size [Limits] bounds. Every
// request needs the server's token, which Listen makes unless it is given one.
//
// docs/protocol.md describes the wire, and docs/operations.md how to run a server.
package server
