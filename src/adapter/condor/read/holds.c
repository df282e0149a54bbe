/* Why a job is held, by its code, since HoldReason's wording changes between releases. */
#include "adapter/condor/condor.h"
#include "base/text.h"

/* Codes, and then subcodes. */
enum { MACHINE_POLICY = 21, OVER_REQUEST = 34, OVER_JOB_TIME = 46, OVER_EXECUTE_TIME = 47 };
enum { NO_CODE = -1, BY_REQUEST = 1, SUBMITTED_ON_HOLD = 15, SPOOLING = 16 };
enum { ANY = -1, OVER_MEMORY = 102, OVER_DISK = 104 };

/* The first that fits wins. The words fit a list of jobs at 80 columns, and no two are alike. */
static const struct hold {
	int code, subcode;
	const char *words, *meaning, *fix;
} holds[] = {
	{OVER_REQUEST, OVER_MEMORY, "over its memory", "It used more memory than it asked for.",
	 "Raise request_memory, then release it."},
	{OVER_REQUEST, OVER_DISK, "over its disk", "It used more disk than it asked for.",
	 "Raise request_disk, then release it."},
	{OVER_REQUEST, ANY, "over its request",
	 "It used more than it asked for, most often of memory.",
	 "Raise request_memory or request_disk, then release it."},
	{MACHINE_POLICY, OVER_MEMORY, "too much memory",
	 "The machine stopped it for using more memory than it asked for.",
	 "Raise request_memory, then release it."},
	{MACHINE_POLICY, OVER_DISK, "too much disk",
	 "The machine stopped it for using more disk than it asked for.",
	 "Raise request_disk, then release it."},
	{13, 2, "input file missing", "A file in transfer_input_files does not exist.",
	 "Put the file in place and release it, or correct the path and submit it again."},
	{13, ANY, "input not sent", "Its input files could not be sent to the machine.",
	 "Check the paths and permissions in transfer_input_files, then release it."},
	{12, 2, "output file missing",
	 "An output file or its directory did not exist; often the job failed before writing it.",
	 "Read its error file, and check transfer_output_files."},
	{12, ANY, "output not returned", "Its output could not be transferred back.",
	 "Check that the destination exists and that your quota has room, then release it."},
	{6, ANY, "could not start", "The machine could not start its executable.",
	 "Check its #! line, that it has no Windows line ends, and that it is executable."},
	{7, ANY, "cannot write output", "Its output or error file could not be opened.",
	 "Make the directory, then release it."},
	{8, ANY, "cannot read input", "The file for its standard input could not be opened.",
	 "Put the file in place, then release it."},
	{14, ANY, "no start directory", "Its initialdir could not be used.",
	 "Make the directory, then release it."},
	{22, ANY, "cannot write its log", "Its log file could not be opened.",
	 "Make the directory, then release it."},
	{OVER_JOB_TIME, ANY, "out of total time", "It took longer than allowed_job_duration.",
	 "Allow it more time, shorten the work, or have it save checkpoints."},
	{OVER_EXECUTE_TIME, ANY, "out of time", "It ran longer than allowed_execute_duration.",
	 "Allow it more time, shorten the work, or have it save checkpoints."},
	{32, ANY, "input too large", "Its input is over the pool's transfer limit.",
	 "Send less, or fetch the large files by URL."},
	{33, ANY, "output too large", "Its output is over the pool's transfer limit.",
	 "Write less, or list the files that you need in transfer_output_files."},
	{35, ANY, "bad Docker image", "Its Docker image could not be used.",
	 "Check the image's name and tag, and that it is public."},
	{45, ANY, "container failed", "Its container failed a test before the job started.",
	 "Check that the image exists and runs here with apptainer."},
	{3, ANY, "by its own policy", "Its periodic_hold or on_exit_hold became true.",
	 "Fix what that expression tests for, then release it."},
	{MACHINE_POLICY, ANY, "machine's policy",
	 "The machine's policy stopped it; sites put memory limits here too.",
	 "Follow HTCondor's hold reason, then release it."},
	{26, ANY, "site's policy", "The access point's policy put it on hold.",
	 "Follow HTCondor's hold reason, or ask the site."},
	{BY_REQUEST, ANY, "held by request", "Its owner or the site put it on hold.",
	 "Release it when you want it to run."},
	{SUBMITTED_ON_HOLD, ANY, "submitted on hold", "It was submitted with hold = true.",
	 "Release it when you want it to run."},
	{SPOOLING, ANY, "input being spooled",
	 "Its input is still being copied to the access point.",
	 "Nothing: it is released when that is done."},
	{NO_CODE, ANY, HOLD_RAISED, "Its request has been raised since.", "Release it."},
};

const char *condor_hold_words(int64_t code, int64_t subcode)
{
	for (size_t i = 0; i < COUNT_OF(holds); i++) {
		if (holds[i].code == code &&
		    (holds[i].subcode == ANY || holds[i].subcode == subcode)) {
			return holds[i].words;
		}
	}
	return NULL;
}

bool condor_hold_is_for_memory(int64_t code, int64_t subcode)
{
	return subcode == OVER_MEMORY && (code == OVER_REQUEST || code == MACHINE_POLICY);
}

/* Older releases give no subcode for memory. */
enum job_end condor_hold_end(int64_t code, int64_t subcode)
{
	if (condor_hold_is_for_memory(code, subcode) ||
	    (code == OVER_REQUEST && subcode != OVER_DISK)) {
		return END_OUT_OF_MEMORY;
	}
	return code == OVER_JOB_TIME || code == OVER_EXECUTE_TIME ? END_OUT_OF_TIME : END_CANCELLED;
}

static const struct hold *hold_of(const struct job *job)
{
	return FIND_BY(holds, COUNT_OF(holds), words, job->reason_words);
}

struct hold_cause condor_hold_cause(const struct job *job)
{
	const struct hold *hold = hold_of(job);

	if (!hold || hold->code == NO_CODE || hold->code == BY_REQUEST ||
	    hold->code == SUBMITTED_ON_HOLD) {
		return (struct hold_cause){0};
	}
	switch (condor_hold_end(hold->code, hold->subcode)) {
	case END_OUT_OF_MEMORY:
		return (struct hold_cause){FIELD_MEMORY, .needs_repair = true};
	case END_OUT_OF_TIME:
		return (struct hold_cause){FIELD_TIME, .needs_repair = true};
	default:
		return (struct hold_cause){hold->subcode == OVER_DISK ? FIELD_DISK : FIELD_NONE,
					   .needs_repair = true};
	}
}

struct explanation condor_explain(const struct job *job)
{
	const struct hold *hold = hold_of(job);

	if (text_equal(job->native_state, UNMADE_STATE)) {
		return (struct explanation){
			job->state == JOB_HELD
				? "Its cluster is paused, so HTCondor creates no more of its jobs."
				: "HTCondor creates these jobs as earlier ones of their cluster "
				  "start or end (max_idle, max_materialize).",
			NULL};
	}
	if (job->state == JOB_PENDING && !job->stuck) {
		return (struct explanation){"It waits for a free slot that matches it, and for its "
					    "owner's turn by fair share.",
					    NULL};
	}
	return hold ? (struct explanation){hold->meaning, hold->fix} : (struct explanation){0};
}
