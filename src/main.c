/* The one file that sees both the commands and the dashboard. */
#include "base/text.h"
#include "cli/cli.h"
#include "run/download.h"
#include "run/rest.h"
#include "storage/probe.h"
#include "ui/dashboard.h"
#include "ui/theme.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A closed standard stream would be taken over by the first file opened. */
static void fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) {
			return;
		}
	}
}

int main(int argc, char **argv)
{
	if (argc > 1 && text_equal(argv[1], PROBE_ARGUMENT)) {
		return probe_main(argc - 2, argv + 2);
	}
	if (argc == 3 && text_equal(argv[1], DOWNLOAD_ARGUMENT)) {
		return download_main(argv[2]);
	}
	if (argc > 1 && text_equal(argv[1], REST_ARGUMENT)) {
		return rest_main(argc - 2, argv + 2);
	}
	if (argc > 1 && text_equal(argv[1], COMPLETE_ARGUMENT)) {
		return completion_main(argc - 1, argv + 1, theme_names);
	}
	fill_standard_streams();
	if (argc > 0 && text_equal(basename(argv[0]), sbatch_command.name)) {
		return sbatch_main(argc - 1, argv + 1);
	}
	if (argc > 1 && text_equal(argv[1], sbatch_command.name)) {
		return sbatch_main(argc - 2, argv + 2);
	}
	return cli_main(argc, argv, dashboard_run);
}
