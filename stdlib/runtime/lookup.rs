//! Looking up a host's name through the broker. glibc loads the modules that `nsswitch.conf` names, and those need
//! executable memory, local sockets and more, none of which `net` grants to the program.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use super::broker::{Kind, MAX_MESSAGE, Request};

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn calloc(count: usize, size: usize) -> *mut c_void;
    fn freeaddrinfo(list: *mut Entry);
}

const AI_CANONNAME: c_int = 2;
/// `AI_V4MAPPED | AI_ADDRCONFIG`, which glibc takes where there are no hints.
const USUAL_FLAGS: c_int = 0x8 | 0x20;
const EAI_FAIL: c_int = -4;
const EAI_MEMORY: c_int = -10;

pub static IS_BROKERED: OnceLock<bool> = OnceLock::new();

/// An `addrinfo`.
#[repr(C)]
pub struct Entry {
    /// The flags, the family, the kind of socket and the protocol.
    numbers: [c_int; 4],
    address_length: u32,
    address: *mut u8,
    canonical_name: *mut c_char,
    next: *mut Entry,
}

/// An entry as the broker sends it: all before its pointers, and then room for a `sockaddr_in6`.
const HEAD: usize = 20;
const ADDRESS: usize = 28;

type LookUp = unsafe extern "C" fn(*const c_char, *const c_char, *const Entry, *mut *mut Entry) -> c_int;

fn of_c_library() -> LookUp {
    const RTLD_NEXT: *mut c_void = usize::MAX as _;
    // SAFETY: that is the function's type. Only a program that is linked with glibc's shared library comes here.
    let found =
        unsafe { std::mem::transmute::<*mut c_void, Option<LookUp>>(dlsym(RTLD_NEXT, c"getaddrinfo".as_ptr())) };
    found.expect("the C library has getaddrinfo")
}

/// In the broker: the status, and then the entries.
pub fn answer(request: &Request) -> Vec<u8> {
    let [host, service] = request.texts.map(|text| CString::new(text).ok().filter(|text| !text.is_empty()));
    let [host, service] = [&host, &service].map(|text| text.as_deref().map_or(null(), CStr::as_ptr));
    let numbers = request.numbers.map(|number| number as c_int);
    let hints = Entry { numbers, address_length: 0, address: null_mut(), canonical_name: null_mut(), next: null_mut() };
    let mut list = null_mut();
    // SAFETY: the list is read as `getaddrinfo` documents it, and then freed.
    unsafe {
        let mut bytes = of_c_library()(host, service, &hints, &mut list).to_ne_bytes().to_vec();
        let entries = std::iter::successors(list.as_ref(), |entry: &&Entry| entry.next.as_ref());
        for entry in entries.take(MAX_MESSAGE / (HEAD + ADDRESS) - 1) {
            let address = std::slice::from_raw_parts(entry.address, entry.address_length as usize);
            bytes.extend(entry.numbers.map(c_int::to_ne_bytes).as_flattened());
            bytes.extend(entry.address_length.to_ne_bytes());
            bytes.extend(address.iter().chain(&[0; ADDRESS]).take(ADDRESS));
        }
        freeaddrinfo(list);
        bytes
    }
}

/// # Safety
/// As for the C library's.
pub unsafe fn getaddrinfo(
    host: *const c_char,
    service: *const c_char,
    hints: *const Entry,
    list: *mut *mut Entry,
) -> c_int {
    unsafe {
        let numbers = hints.as_ref().map_or([USUAL_FLAGS, 0, 0, 0], |hints| hints.numbers);
        let texts = [host, service].map(|text| (!text.is_null()).then(|| CStr::from_ptr(text).to_bytes()));
        // The broker's messages have no room for a canonical name, and cannot tell an empty host from none.
        if IS_BROKERED.get() != Some(&true) || numbers[0] & AI_CANONNAME != 0 || texts[0] == Some(b"") {
            return of_c_library()(host, service, hints, list);
        }
        let texts = texts.map(Option::unwrap_or_default);
        let reply = Request { kind: Kind::LookUp, numbers: numbers.map(i64::from), texts }.ask().unwrap_or_default();
        let Some((status, entries)) = reply.bytes.split_first_chunk() else { return EAI_FAIL };
        *list = null_mut();
        for sent in entries.chunks_exact(HEAD + ADDRESS).rev() {
            // glibc's `freeaddrinfo` frees each entry as one block with its address.
            let entry = calloc(1, size_of::<Entry>() + ADDRESS).cast::<Entry>();
            if entry.is_null() {
                freeaddrinfo(*list);
                return EAI_MEMORY;
            }
            entry.cast::<u8>().copy_from(sent.as_ptr(), HEAD);
            ((*entry).address, (*entry).next) = (entry.add(1).cast(), *list);
            (*entry).address.copy_from(sent[HEAD..].as_ptr(), ADDRESS);
            *list = entry;
        }
        c_int::from_ne_bytes(*status)
    }
}
