/* The probe of a filesystem, for a machine that has no berth. */
#ifndef BERTH_QUOTA_SHELL_PROBE_H
#define BERTH_QUOTA_SHELL_PROBE_H

/* A script of sh that takes PROBE_FILESYSTEM and paths, and prints what probe_main would. */
extern const char probe_stand_in[];

#endif
