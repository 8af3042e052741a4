// SPDX-License-Identifier: MIT
/*
 * The firmware's lifetime. It is a child of the board's thread, dies with it, and holds one end
 * of a socket, whose closing is how the board learns of a crash.
 */
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "internal.h"

#define EXIT_CAUSE 0x100

static int spawn(struct mg_board *board, int socket)
{
	const int fds[MG_END_FIRMWARE_FDS] = {
		[MG_FD_REGS] = board->regs_fd,
		[MG_FD_SILICON] = board->chassis->silicon_fd,
		[MG_FD_VRAM] = board->chassis->vram,
		[MG_FD_APERTURE] = board->aperture,
		[MG_FD_INTERRUPT] = board->wiring.interrupt,
		[MG_FD_DOORBELL] = board->wiring.doorbells[MG_DOORBELL_FIRMWARE],
		[MG_FD_BOARD] = socket,
	};
	char minor[16], *argv[] = { (char *)board->chassis->config.firmware, minor, NULL };
	posix_spawn_file_actions_t actions;
	int above = MG_END_FIRMWARE_FDS, ret;

	snprintf(minor, sizeof(minor), "%u", board->minor);
	for (int fd = MG_FD_REGS; fd < MG_END_FIRMWARE_FDS; fd++)
		above = max(above, fds[fd] + 1);
	/* By way of numbers above them all, since one's place may be another's number. */
	posix_spawn_file_actions_init(&actions);
	for (int fd = MG_FD_REGS; fd < MG_END_FIRMWARE_FDS; fd++)
		posix_spawn_file_actions_adddup2(&actions, fds[fd], above + fd);
	for (int fd = MG_FD_REGS; fd < MG_END_FIRMWARE_FDS; fd++)
		posix_spawn_file_actions_adddup2(&actions, above + fd, fd);
	posix_spawn_file_actions_addclosefrom_np(&actions, MG_END_FIRMWARE_FDS);
	ret = posix_spawn(&board->firmware, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return -ret;
}

int mg_firmware_start(struct mg_board *board)
{
	struct mg_mailbox *admin = &board->regs->mailbox[MG_DOORBELL_FIRMWARE];
	int ends[2], ret;

	mg_firmware_stop(board);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return mg_errno();
	/* A request that the last firmware never answered is not for this one. */
	WRITE_ONCE(admin->done, READ_ONCE(admin->posted));
	WRITE_ONCE(board->regs->firmware_state, MG_FIRMWARE_BOOTING);
	ret = spawn(board, ends[1]);
	close(ends[1]);
	if (ret) {
		fprintf(stderr, "cannot start %s: %s\n", board->chassis->config.firmware,
			strerror(-ret));
		close(ends[0]);
		board->firmware = 0;
		WRITE_ONCE(board->regs->firmware_state, MG_FIRMWARE_OFF);
		return ret;
	}
	board->firmware_socket = ends[0];
	return 0;
}

/* Returns its wait status. */
static int bury(struct mg_board *board)
{
	int status = 0;

	kill(board->firmware, SIGKILL);
	waitpid(board->firmware, &status, 0);
	close(board->firmware_socket);
	board->firmware = 0;
	board->firmware_socket = -1;
	board->firmware_has_booted = false;
	mg_meter_switch(&board->silicon->sm_meter, false, mg_now_ns());
	mg_meter_switch(&board->silicon->copy_meter, false, mg_now_ns());
	mg_effects_pay_flips(board);
	return status;
}

void mg_firmware_stop(struct mg_board *board)
{
	if (board->firmware)
		bury(board);
	if (board->on_bus)
		smp_store_release(&board->regs->firmware_state, MG_FIRMWARE_OFF);
}

static void report_death(struct mg_board *board)
{
	int status = bury(board);

	if (READ_ONCE(board->regs->firmware_state) != MG_FIRMWARE_HALTED) {
		WRITE_ONCE(board->regs->crash_cause, WIFSIGNALED(status) ?
							     WTERMSIG(status) :
							     EXIT_CAUSE + WEXITSTATUS(status));
		smp_store_release(&board->regs->firmware_state, MG_FIRMWARE_CRASHED);
	}
	mg_board_interrupt(board);
}

void mg_firmware_serve(struct mg_board *board)
{
	struct mg_verdict verdict;
	uint32_t moment;
	ssize_t got;

	if (!board->firmware)
		return;
	got = recv(board->firmware_socket, &moment, sizeof(moment), MSG_DONTWAIT);
	if (got < 0 && errno == EAGAIN)
		return;
	if (got != sizeof(moment) || moment >= MG_NR_MOMENTS) {
		report_death(board);
		return;
	}
	board->firmware_has_booted = true;
	verdict = mg_faults_at(board, moment);
	/* A firmware that has been sent a signal must not go on before the signal arrives. */
	if (!board->firmware || READ_ONCE(board->regs->status) & MG_STATUS_CHECK_FIRMWARE)
		return;
	/* Unanswered, it would wait for ever. */
	if (send(board->firmware_socket, &verdict, sizeof(verdict), MSG_NOSIGNAL) < 0)
		report_death(board);
}

/* A process that merely gets no CPU is ticking: a starved host is not a fault. */
bool mg_firmware_is_ticking(const struct mg_board *board)
{
	siginfo_t info = { 0 };

	return board->firmware &&
	       !waitid(P_PID, board->firmware, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT) &&
	       !info.si_pid;
}
