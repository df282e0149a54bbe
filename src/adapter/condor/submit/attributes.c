/*
 * The attributes that condor_submit gives a job besides its requests. Only a site's rules test
 * them, so only those that the rules mention are set.
 */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

enum attribute_form { AS_TEXT, AS_EXPRESSION, AS_UNKNOWN };

static const struct command_attribute {
	const char *keys, *names;
	enum attribute_form form;
} by_command[] = {
	{"batch_name", "JobBatchName", AS_TEXT},
	{"container_image", "ContainerImage", AS_TEXT},
	{"docker_image", "DockerImage", AS_TEXT},
	{"stream_output", "StreamOut", AS_EXPRESSION},
	{"stream_error", "StreamErr", AS_EXPRESSION},
	{"transfer_executable", "TransferExecutable", AS_EXPRESSION},
	{"priority prio", "JobPrio", AS_EXPRESSION},
	{"max_retries", "JobMaxRetries", AS_EXPRESSION},
	{"container_image docker_image",
	 "WantContainer WantDocker WantDockerImage WantSIF WantSandboxImage ContainerImageSource "
	 "TransferInput",
	 AS_UNKNOWN},
	{"output stdout", "StreamOut", AS_UNKNOWN},
	{"error stderr", "StreamErr", AS_UNKNOWN},
	{"transfer_input_files", "TransferInput", AS_UNKNOWN},
	{"transfer_output_files", "TransferOutput", AS_UNKNOWN},
	{"transfer_output_remaps", "TransferOutputRemaps", AS_UNKNOWN},
	{"preserve_relative_paths", "PreserveRelativePaths", AS_UNKNOWN},
	{"log", "UserLog", AS_UNKNOWN},
	{"notify_user", "NotifyUser", AS_UNKNOWN},
	{"accounting_group", "AccountingGroup AcctGroupUser", AS_UNKNOWN},
	{"hold", "JobStatus HoldReason HoldReasonCode", AS_UNKNOWN},
	{"max_retries", "OnExitRemove OnExitHold", AS_UNKNOWN},
	{"max_idle max_materialize", "JobMaterializeLimit JobMaterializeMaxIdle", AS_UNKNOWN},
};

/* Every job has these, with values that berth does not work out. */
static const char always_set[] =
	"ClusterId QDate EnteredCurrentStatus Cmd Iwd In Out Err Args Arguments Environment "
	"TransferIn TransferOut TransferErr ShouldTransferFiles WhenToTransferOutput ImageSize "
	"ExecutableSize DiskUsage TransferInputSizeMB JobNotification JobLeaseDuration MinHosts "
	"MaxHosts CurrentHosts LeaveJobInQueue CondorVersion CondorPlatform JobSubmitFile "
	"JobSubmitMethod TotalSubmitProcs OsUser Rank";

/* The commands that set nothing but the attributes above and the requests. */
static const char plain_commands[] =
	"executable universe arguments args input stdin environment getenv initialdir "
	"initial_dir iwd notification should_transfer_files when_to_transfer_output requirements "
	"rank require_gpus gpus_maximum_capability concurrency_limits periodic_hold "
	"periodic_release periodic_remove on_exit_hold on_exit_remove";

static void set_mentioned(struct submit *submit, struct ad *ad, const char *names,
			  const struct command_attribute *command)
{
	struct arena *arena = submit->arena;
	struct words list = words_split(arena, names, " ");

	for (size_t i = 0; i < list.count; i++) {
		const char *name = list.items[i];
		struct value value = value_unknown(name);

		if (!condor_rules_mention(submit->input->facts, name) ||
		    ad_find(&(struct ad){ad->items, ad->count, NULL, false}, name)) {
			continue;
		}
		if (command && command->form != AS_UNKNOWN) {
			const char *text = text_or(submit_value(submit, command->keys), "");

			value = command->form == AS_TEXT ? value_string(text)
							 : submit_evaluate(text, arena);
		}
		ad_set_value(ad, name, value.type <= VALUE_ERROR ? value_unknown(name) : value,
			     arena);
	}
}

static bool has_other_commands(struct submit *submit)
{
	struct words keys = words_split(submit->arena, plain_commands, " ");

	for (size_t i = 0; i < COUNT_OF(by_command); i++) {
		words_add_all(&keys, submit->arena,
			      words_split(submit->arena, by_command[i].keys, " "));
	}
	for (size_t i = 0; i < submit->setting_count; i++) {
		const char *key = submit->settings[i]->key;

		if (submit_is_command(key) && !text_after(key, "MY.") &&
		    !submit_site_resource(key) && submit_field(key) == FIELD_NONE &&
		    !words_contain_nocase(keys, key)) {
			return true;
		}
	}
	return false;
}

void submit_add_tested_attributes(struct submit *submit, struct job_class *job_class)
{
	const struct facts *facts = submit->input->facts;

	if (!facts->settings || !facts->settings->submit_filter) {
		return;
	}
	for (size_t i = 0; i < COUNT_OF(by_command); i++) {
		if (submit_setting(submit, by_command[i].keys)) {
			set_mentioned(submit, &job_class->ad, by_command[i].names, &by_command[i]);
		}
	}
	set_mentioned(submit, &job_class->ad, always_set, NULL);
	set_mentioned(submit, &job_class->ad,
		      replace_one(condor_knob(facts, "SUBMIT_ATTRS"), ",", " ", submit->arena),
		      NULL);
	job_class->has_other_attributes = has_other_commands(submit);
}
