// Stands in for src/adapters/keep/users-files.ts, and puts nothing back.
export const watchUsersFiles = () => ({ watch: () => undefined, putBack: () => [], settle: async () => [] });
