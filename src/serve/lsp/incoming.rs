//! The parameters that the server reads. Where the protocol's own type asks for much more, an editor's slip in the
//! rest must not cost it the server.

use lsp_server::ErrorCode;
use lsp_types::{PositionEncodingKind, TextDocumentContentChangeEvent, TextDocumentIdentifier, Uri};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Outcome;

/// What RFC 3986 has no place for in a path, and some editors send as it is.
const NOT_IN_A_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub fn parse<T: DeserializeOwned>(mut params: Value) -> Outcome<T> {
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri") {
        *uri = utf8_percent_encode(uri, NOT_IN_A_URI).to_string();
    }
    serde_path_to_error::deserialize(params)
        .map_err(|error| (ErrorCode::InvalidParams, format!("{:.400}", error.to_string())))
}

/// Of `initialize`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Opening {
    workspace_folders: Option<Vec<Folder>>,
    root_uri: Option<String>,
    capabilities: Capabilities,
}

#[derive(Deserialize)]
struct Folder {
    uri: String,
}

#[derive(Default, Deserialize)]
struct Capabilities {
    general: Option<General>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct General {
    position_encodings: Option<Vec<PositionEncodingKind>>,
}

impl Opening {
    pub fn root(&self) -> Option<&str> {
        self.workspace_folders
            .iter()
            .flatten()
            .map(|folder| &folder.uri)
            .chain(&self.root_uri)
            .next()
            .map(String::as_str)
    }

    pub fn encodings(&self) -> impl Iterator<Item = &PositionEncodingKind> {
        self.capabilities.general.iter().flat_map(|general| general.position_encodings.iter().flatten())
    }
}

/// Of `didOpen` and `didChange`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revised {
    pub text_document: Versioned,
    #[serde(default)]
    pub content_changes: Vec<TextDocumentContentChangeEvent>,
}

#[derive(Deserialize)]
pub struct Versioned {
    pub uri: Uri,
    pub version: Option<i32>,
    pub text: Option<String>,
}

/// Of `didClose` and `formatting`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    pub text_document: TextDocumentIdentifier,
}
