//! Front ends for programs: JSON-RPC on streams or a socket, the Model Context Protocol, and a language server.
//! The first two share one table of methods, and a workspace at which their clients take turns.

mod attach;
mod hub;
pub mod lsp;
mod mcp;
mod methods;
mod native;
mod params;
mod rpc;
mod socket;

use std::io;

pub use attach::attach;
use hub::Hub;
pub use socket::Socket;

use crate::session::Batch;

/// `forge serve` on standard streams, until the input ends and all of it is answered.
pub fn streams(batch: Batch) -> io::Result<()> {
    rpc::converse(&native::Native { hub: &Hub::start(batch, false), client: 1 }, io::stdin().lock(), io::stdout())
}

/// `forge mcp`, likewise.
pub fn mcp(batch: Batch) -> io::Result<()> {
    rpc::converse(&mcp::Mcp { hub: &Hub::start(batch, false) }, io::stdin().lock(), io::stdout())
}
