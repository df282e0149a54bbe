/* Making a lab's controller forget the jobs that have ended, as it does after MinJobAge. */
#ifndef BERTH_TESTS_SUPPORT_LAB_FORGET_H
#define BERTH_TESTS_SUPPORT_LAB_FORGET_H

/* Returns once it has, with the setting put back. */
void lab_forget_ended_jobs(const char *lab);

#endif
