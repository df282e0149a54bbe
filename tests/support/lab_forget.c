#include "tests/support/lab_forget.h"

#include "tests/support/lab.h"

/*
 * On reconfiguring, 22.05 goes back to the last job id that it saved (load_last_job_id), and would
 * then give a forgotten job's id to a new one.
 */
static void keep_ids_rising(const char *lab)
{
	lab_await(lab, "next=$(scontrol show config | awk '$1 == \"NEXT_JOB_ID\" { print $3 }') && "
		       "[[ $next ]] && sed -i /^FirstJobId=/d $SLURM_CONF && "
		       "echo FirstJobId=$((next + 1)) >>$SLURM_CONF");
}

/* Slurm looks for old jobs every MinJobAge seconds, but at most every ten. */
void lab_forget_ended_jobs(const char *lab)
{
	keep_ids_rising(lab);
	lab_shell(lab, "root", "echo MinJobAge=2 >>$SLURM_CONF");
	lab_await(lab, "scontrol reconfigure");
	lab_await(lab, "jobs=$(squeue -ah -t CD,F,CA,TO) && [[ -z $jobs ]]");
	lab_shell(lab, "root", "sed -i /^MinJobAge=2$/d $SLURM_CONF");
	lab_await(lab, "scontrol reconfigure");
	lab_await(lab, "scontrol show config | grep -q 'MinJobAge *= 300'");
}
