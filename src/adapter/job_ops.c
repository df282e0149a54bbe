#include "adapter/job_ops.h"

struct restated restated_plainly(const struct job *job, const struct job_origin *origin)
{
	const struct sent_job *sent = origin->sent;
	const struct script_file *file = origin->file_count ? origin->files : NULL;

	if (sent) {
		return (struct restated){.script = sent->script,
					 .directory = sent->directory,
					 .arguments = sent->arguments};
	}
	return (struct restated){.script = origin->script || !file ? origin->script : file->text,
				 .directory = job->directory,
				 .file = file};
}
