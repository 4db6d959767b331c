import { testShareOfCases } from "./scorecard.ts";

testShareOfCases(3);
