/* From a PoSt request to its statement. */
#pragma once

#include "filecoin/request.h"

/* As kiln_kind_ops.decode. A short partition is padded with its last sector. If any sector is bad,
 * the others' paths are hashed too, so that the message is complete. */
[[nodiscard]] kiln_status kiln_post_decode(kiln_statement *out, const kiln_request *request,
                                           kiln_purpose purpose, kiln_err *err);
