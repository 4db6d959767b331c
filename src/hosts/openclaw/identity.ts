export const PLUGIN = {
  id: "ralphproof",
  name: "ralphproof",
  description: "Works through a project's stories with Codex until their checks pass, and reads other repositories.",
};
