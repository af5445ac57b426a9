/** A report of `checkFunction` for a Function whose values other tests hold to plain loops, so that it may have one kernel. */
export const withoutReference = (report) => ({
  ...report,
  notes: report.notes.filter((note) => !note.startsWith('Nothing was compared')),
});
