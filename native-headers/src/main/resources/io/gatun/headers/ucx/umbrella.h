/* Everything that Gatun binds of UCX, and the socket addresses that its listeners and endpoints take. */
#include <netinet/in.h>
#include <ucp/api/ucp.h>
