/* Runs berth caches on real filesystems that are small enough to fill; see small-disks. */
#ifndef BERTH_TESTS_SUPPORT_SMALL_DISKS_H
#define BERTH_TESTS_SUPPORT_SMALL_DISKS_H

#include "tests/support/test.h"

#define APPLY "berth caches --apply --move --yes"
#define UNDO "berth caches --undo --yes"

/* A command of bash that runs SCRIPT there, with the fixtures in $FIXTURES. It may skip the test.
 */
const char *small_disks_command(const char *script);
/* Runs that command. SCRIPT must succeed in every command. */
struct ran on_small_disks(const char *script);

#endif
