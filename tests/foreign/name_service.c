/* A name-service module that knows every host as 127.0.0.1. Like real ones, it makes calls that no effect grants. */
#include <arpa/inet.h>
#include <netdb.h>
#include <nss.h>
#include <sys/socket.h>

enum nss_status _nss_made_gethostbyname4_r(const char *name, struct gaih_addrtuple **found, char *room,
                                           size_t size, int *error, int *host_error, int32_t *ttl) {
    static __thread struct gaih_addrtuple loopback;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return NSS_STATUS_UNAVAIL;
    loopback = (struct gaih_addrtuple){.name = "made", .family = AF_INET, .addr = {htonl(INADDR_LOOPBACK)}};
    if (*found) **found = loopback;
    else *found = &loopback;
    return NSS_STATUS_SUCCESS;
}
