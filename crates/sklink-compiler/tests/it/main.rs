mod executions;
