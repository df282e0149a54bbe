/* The names that condor_submit gives a meaning. Any other is only a macro. */
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

static const char *const field_keys[FIELD_COUNT] = {
	[FIELD_NAME] = "batch_name JobBatchName MY.JobBatchName",
	[FIELD_ACCOUNT] = "MY.ProjectName project_name",
	[FIELD_NODES] = "machine_count node_count",
	[FIELD_CPUS] = "request_cpus RequestCpus MY.RequestCpus",
	[FIELD_MEMORY] = "request_memory RequestMemory MY.RequestMemory",
	[FIELD_GPUS] = "request_gpus RequestGPUs MY.RequestGPUs",
	[FIELD_FEATURES] = "requirements",
	[FIELD_TIME] = "allowed_execute_duration allowed_job_duration",
	[FIELD_OUTPUT] = "output stdout",
	[FIELD_GPU_CAPABILITY] = "gpus_minimum_capability",
	[FIELD_GPU_MEMORY] = "gpus_minimum_memory",
	[FIELD_GPU_CUDA] = "gpus_minimum_runtime",
	[FIELD_DISK] = "request_disk RequestDisk MY.RequestDisk",
	[FIELD_CONTAINER] = "container_image docker_image",
	[FIELD_INPUTS] = "transfer_input_files TransferInputFiles",
	[FIELD_OUTPUTS] = "transfer_output_files TransferOutputFiles",
	[FIELD_BODY] = "arguments args",
};

/* The common commands, which a misspelled name is compared with. */
#define COMMON_COMMANDS \
	"request_cpus request_memory request_disk request_gpus require_gpus requirements " \
	"gpus_minimum_capability gpus_maximum_capability gpus_minimum_memory " \
	"gpus_minimum_runtime executable arguments environment universe input output error log " \
	"initialdir batch_name container_image docker_image transfer_input_files " \
	"transfer_output_files transfer_output_remaps transfer_executable should_transfer_files " \
	"when_to_transfer_output allowed_execute_duration allowed_job_duration notification " \
	"notify_user getenv priority rank max_retries max_idle accounting_group"

/* One that ends in '*' stands for a family. */
static const char *const commands[] = {
	COMMON_COMMANDS,
	"request_* require_* transfer_* stream_* periodic_* on_exit_* retry_* cron_* deferral_* "
	"container_* docker_* checkpoint_* accounting_* concurrency_* encrypt_* dont_encrypt_* "
	"job_* submit_* want_* use_* allow_* materialize_* interactive_* tool_daemon_* java_* "
	"vm_* xen_* ec2_* gce_* azure_* arc_* aws_* s3_* gs_* cloud_* batch_* log_* email_* "
	"dagman_* x509* scitokens_* kill_sig* MY.*",
	"shell env get_env stdin stderr initial_dir iwd remote_initialdir description hold prio "
	"nice_user image_size coresize core_size stack_size copy_to_spool leave_in_queue "
	"max_materialize success_exit_code next_job_start_delay output_destination "
	"output_directory preserve_relative_paths erase_output_and_error_on_restart "
	"max_transfer_input_mb max_transfer_output_mb public_input_files skip_filechecks "
	"skip_if_dataflow remove_kill_sig hold_kill_sig keep_claim_idle max_job_retirement_time "
	"match_list_length noop_job noop_job_exit_code noop_job_exit_signal grid_resource "
	"jar_files cuda_version manifest manifest_dir mount_under_scratch run_as_owner "
	"load_profile append_files ulog_execute_attrs on_evict_checks suspend_job_at_exec "
	"delegate_job_gsi_credentials_lifetime starter_debug starter_log preferences "
	"ShouldTransferFiles WhenToTransferOutput TransferOutputFiles RequireGPUs NotifyUser",
};

/* What people bring from other schedulers. */
static const struct native_pair habits[] = {
	{"request_cpus", "cpus_per_task cpus ncpus cores ntasks ppn request_cpu request_cores"},
	{"request_memory", "mem memory request_mem request_ram"},
	{"request_gpus", "gpus ngpus gres request_gpu"},
	{"request_disk", "disk tmp"},
	{"gpus_minimum_memory", "request_gpu_memory request_gpus_memory"},
	{"allowed_execute_duration", "time walltime request_time request_walltime"},
	{"batch_name", "job_name name"},
};

static bool is_listed(const char *list, const char *key)
{
	for (size_t length; (length = strcspn(list, " ")); list += length + (list[length] == ' ')) {
		bool is_family = list[length - 1] == '*';

		if (strncasecmp(list, key, length - is_family) == 0 &&
		    (is_family || !key[length])) {
			return true;
		}
	}
	return false;
}

const char *submit_keys(enum field field)
{
	return text_or(field_keys[field], "");
}

enum field submit_field(const char *key)
{
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (is_listed(submit_keys(field), key)) {
			return field;
		}
	}
	return FIELD_NONE;
}

bool submit_is_command(const char *key)
{
	bool listed = submit_field(key) != FIELD_NONE || text_contains_nocase(key, "_oauth_");

	for (size_t i = 0; i < COUNT_OF(commands) && !listed; i++) {
		listed = is_listed(commands[i], key);
	}
	return listed &&
	       !is_listed("request_cpu request_gpu request_gpu_memory request_gpus_memory job_name",
			  key);
}

const char *submit_site_resource(const char *key)
{
	const char *name = text_after_nocase(key, "request_");

	return name && submit_is_command(key) && submit_field(key) == FIELD_NONE ? name : NULL;
}

const char *submit_meant_command(const char *key, struct arena *arena)
{
	for (size_t i = 0; i < COUNT_OF(habits); i++) {
		if (is_listed(habits[i].value, key)) {
			return habits[i].key;
		}
	}
	return is_listed(COMMON_COMMANDS, key)
		       ? NULL
		       : words_nearest(words_split(arena, COMMON_COMMANDS, " "), key);
}
